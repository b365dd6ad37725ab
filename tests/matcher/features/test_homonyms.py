import synomap
from tests.matcher.kinds import matched


def state(parent, definition):
    return (
        f':{parent} a owl:Class . :State rdfs:subClassOf :{parent} ; rdfs:comment "{definition}" . :Door a owl:Class .'
    )


REGION = state("AdministrativeArea", "A province of a country, with its own government.")


def test_a_shared_name_with_a_clashing_context_is_no_match(tmp_path):
    device = state("DeviceProperty", "Whether a device is switched on or off at the moment.")
    assert matched(tmp_path, REGION, device, "default") == {("Door", "Door")}


def test_a_shared_name_with_a_like_context_is_one(tmp_path):
    territory = state("Territory", "One of the regions that make up a federal nation.")
    assert ("State", "State") in matched(tmp_path, REGION, territory, "default")


def test_other_is_matched_only_under_mapped_parents():
    def table(*parents):
        rows = [{"code": f"{parent}.9", "name": "Other", "parent": parent} for parent in parents]
        return [*({"code": parent, "name": f"{parent} disorder"} for parent in parents), *rows]

    found = synomap.match(table("Heart", "Kidney"), table("Lung", "Kidney"))
    assert {(c.source[-8:], c.target[-8:]) for c in found if c.names[0] == "Other"} == {("Kidney.9", "Kidney.9")}
    assert all(c.names[0] != "Other" for c in synomap.match(table("Heart", "Kidney"), table("Lung")))
