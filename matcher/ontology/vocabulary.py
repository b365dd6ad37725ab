"""The namespaces of the standards that ontologies are written in."""

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
OWL = "http://www.w3.org/2002/07/owl#"
XSD = "http://www.w3.org/2001/XMLSchema#"
SKOS = "http://www.w3.org/2004/02/skos/core#"
SKOS_XL = "http://www.w3.org/2008/05/skos-xl#"
OBO = "http://purl.obolibrary.org/obo/"
OBO_IN_OWL = "http://www.geneontology.org/formats/oboInOwl#"
DCTERMS = "http://purl.org/dc/terms/"

BUILT_IN = (RDF, RDFS, OWL, XSD, SKOS, SKOS_XL, OBO_IN_OWL, "http://www.w3.org/2003/11/swrl#")
STANDARD_PREFIXES = {"rdf": RDF, "rdfs": RDFS, "owl": OWL, "xsd": XSD}
"""The OWL syntaxes know these without a declaration."""

BLANK = "_:"
"""How a blank node's name starts."""
NO_BASE = "http://no-base.invalid/"
"""What relative IRIs start from in a document that has no lasting address."""
REPLACED_BY = f"{OBO}IAO_0100001"
ALTERNATIVE_ID = f"{OBO_IN_OWL}hasAlternativeId"
USE_IN_ALIGNMENT = "http://oaei.ontologymatching.org/bio-ml/ann/use_in_alignment"
