"""An invented terminology, small enough to pretrain on in seconds."""

import itertools

SITES = "kidney/renal heart/cardiac liver/hepatic lung/pulmonary skin/cutaneous eye/ocular stomach/gastric \
brain/cerebral bone/osseous tooth/dental nose/nasal ear/aural"
ILLS = "cyst/sac failure/insufficiency tumour/neoplasm injury/trauma pain/ache bleeding/hemorrhage swelling/edema"


def atom(cui, term, name=False, language="ENG", vocabulary="MSH", suppress="N"):
    """A line of MRCONSO.RRF."""
    return f"{cui}|{language}|{'P' if name else 'S'}|L1|PF|S1|Y|A1||||{vocabulary}|PT|1|{term}|0|{suppress}||\n"


def invented_terms():
    terms = {}
    for i, (course, site, ill) in enumerate(itertools.product(("acute", "chronic"), SITES.split(), ILLS.split())):
        (noun, adjective), (plain, learned) = site.split("/"), ill.split("/")
        terms[f"C{i:07}"] = [
            f"{course} {noun} {plain}".capitalize(),
            f"{plain} of {noun}, {course}",
            f"{course} {adjective} {plain}",
            f"{course} {noun} {learned}",
        ]
    return terms


def write_mrconso(path):
    lines = (atom(cui, term, term == terms[0]) for cui, terms in invented_terms().items() for term in terms)
    path.write_text("".join(lines), encoding="utf-8")
    return path
