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
