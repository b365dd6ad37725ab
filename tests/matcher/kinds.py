"""Small ontologies that have properties as well as classes."""

import synomap as api
from tests.support import names, turtle

OAEI = "http://oaei.ontologymatching.org/"
CLASSES = ":Person a owl:Class . :Paper a owl:Class . :City a owl:Class . :Student rdfs:subClassOf :Person ."


def both(folder, source, target):
    return turtle(folder / "a.ttl", source), turtle(folder / "b.ttl", target)


def matched(folder, source, target, preset="fast", **options):
    return names(api.match(*both(folder, source, target), preset=preset, **options))


def role(name, label, domain, values, kind="Object"):
    return f':{name} a owl:{kind}Property ; rdfs:label "{label}" ; rdfs:domain {domain} ; rdfs:range {values} .'
