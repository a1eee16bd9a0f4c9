"""`keyproof check DATA -c shapes.ttl`, on tables and on RDF."""

import pytest
from projects import PREFIXES, shape

TABLE = "serial,tag\na,x\na,y\n,z\n,w\n"


@pytest.fixture
def on_table(keyproof, write):
    def check(turtle, table=TABLE):
        write("pumps.csv", table)
        write("shapes.ttl", PREFIXES + turtle)
        return keyproof.check("pumps.csv", "-c", "shapes.ttl")

    return check


@pytest.fixture
def offenders(keyproof, write):
    def check(constraint, data, target="sh:targetClass v:Pump"):
        write("data.ttl", PREFIXES + data)
        write("shapes.ttl", f"{PREFIXES} v:Keys {target} ; {constraint} .")
        result = keyproof.check("data.ttl", "-c", "shapes.ttl").only
        assert result["result"] != "error", result["message"]
        rows = [row for group in result["groups"] for row in group["rows"]]
        return sorted(row["focus_node"].rpartition("/")[2] for row in rows)

    return check


@pytest.mark.parametrize(
    ("declaration", "rule_id"),
    [
        ('dqs:uniquenessConstraint [ dqs:property "serial" ; dqs:ruleId "Once" ]', "Once"),
        ('dqs:uniquenessConstraint [ dqs:property "serial" ]', "unique_serial"),
        ('dqs:unique v:Named . v:Named dqs:property "serial"', "Named"),
        ('dqs:unique v:Named . v:Named dqs:property "serial" ; dqs:ruleId "Once"', "Once"),
        ('dqs:unique "serial"', "unique_serial"),
        ("sh:property [ sh:path v:serial ; dqs:unique true ]", "unique_serial"),
        ("sh:uniqueValuesFor v:serial", "unique_serial"),
    ],
)
def test_each_way_to_declare_ignores_nulls(on_table, declaration, rule_id):
    run = on_table(f"<#Keys> sh:targetClass v:Pump ; {declaration} .")
    assert (run.status, run.only["name"]) == (1, rule_id)
    assert (run.only["records"], run.only["anomalous_records"]) == (2, 2)


def test_composite_key_exempts_only_rows_with_none_of_it(on_table):
    table = "serial,tag\na,x\na,y\nb,\nb,\n,\n,\n"
    result = on_table("v:K sh:uniqueValuesFor (v:serial v:tag) .", table).only
    assert [group["key"] for group in result["groups"]] == [["b", None]]


def test_severity_message_and_other_constraints(on_table):
    run = on_table(
        'v:K dqs:unique "serial" ; sh:severity sh:Warning ; sh:message "See the plate" ;'
        " sh:property [ sh:path v:tag ; sh:uniqueLang true ; sh:uniqueMembers true ] ."
    )
    assert (run.status, run.only["result"], run.only["severity"]) == (0, "failed", "warning")
    assert run.only["message"].endswith("See the plate")
    assert "2 other constraints" in run.report["warnings"][0]


@pytest.mark.parametrize(
    "inactive",
    [
        'v:Off sh:deactivated true ; dqs:unique "serial"',
        'v:Off dqs:unique [ dqs:property "serial" ; sh:deactivated true ]',
        "v:Off sh:deactivated true ; sh:property [ sh:path v:serial ; dqs:unique true ]",
        "v:Off sh:property [ sh:path v:serial ; dqs:unique false ]",
        'v:Off sh:deactivated true ; sh:node [ sh:and ( [ dqs:unique "serial" ] ) ]',
    ],
)
def test_inactive_constraints_do_not_run(on_table, inactive):
    assert on_table(f'{inactive} . v:On dqs:unique "tag" .').only["name"] == "unique_tag"
    alone = on_table(f"{inactive} .")
    assert alone.status == 2
    assert "no active uniqueness constraint" in alone.stderr


def test_class_picks_its_table(keyproof, write):
    write("data/Pump.csv", TABLE)
    write("data/Valve.csv", "tag\n1\n2\n")
    write("shapes.ttl", PREFIXES + shape("serial") + shape("tag", target="Valve"))
    results = keyproof.check("data", "-c", "shapes.ttl").checks
    assert [(r["container"], r["result"]) for r in results] == [
        ("Pump", "failed"),
        ("Valve", "passed"),
    ]


@pytest.mark.parametrize(
    ("turtle", "cause"),
    [
        ('v:K dqs:unique [ dqs:ruleId "x" ] .', "needs one dqs:property"),
        ('v:K dqs:unique "serial"\nv:L a v:M .', "not valid Turtle"),
        ('v:K nope:unique "serial" .', "prefix"),
        ('v:K v:uniquenessConstraint [ dqs:property "serial" ] .', "no known way"),
        ("v:K sh:uniqueValueFor v:serial .", "no known way"),
        ("v:K sh:property [ sh:path v:serial ; sh:unique true ] .", "no known way"),
        ('v:K <https://purl.org/cognite/dqs#unique> "serial" .', "no known way"),
        ("v:K sh:uniqueValuesFor () .", "empty"),
        ('v:K dqs:unique "serial" . \0', "zero"),
        ("_:B1 v:p 1 .\n_:b1 v:p 1 .", "can't be told apart"),
        ("v:K v:p " + "[ v:p " * 100_000, "nested too deep"),
        ("v:K v:p " + "(" * 100_000, "nested too deep"),
    ],
    ids=lambda value: value[:30].replace("\0", ""),
)
def test_broken_shapes_name_file_line_and_cause(on_table, turtle, cause):
    run = on_table(turtle)
    assert run.status == 2
    assert f"shapes.ttl:{7 + turtle.count(chr(10))}:" in run.stderr
    assert cause in run.stderr


def test_data_cut_within_a_statement_never_passes(keyproof, write):
    whole = 'v:a a v:Pump ; v:serial "x" .\n'
    rest = '<http://x/b> a v:Pump ; v:n ( 1 [ v:m """l"""@en ] ) ; v:serial "x"^^xsd:string .'
    write("shapes.ttl", PREFIXES + shape("serial"))
    for size in range(1, len(rest)):
        write("data.ttl", PREFIXES + whole + rest[:size])
        assert keyproof.check("data.ttl", "-c", "shapes.ttl").status == 2, rest[:size]


def test_subclasses_are_targets_even_in_a_cycle(offenders):
    data = """v:Jet rdfs:subClassOf v:Fast . v:Fast rdfs:subClassOf v:Pump, v:Jet .
              v:a a v:Pump ; v:serial 1 . v:b a v:Jet ; v:serial 1 . v:c a v:Tank ; v:serial 1 ."""
    assert offenders('dqs:unique "serial"', data) == ["a", "b"]


@pytest.mark.parametrize(
    ("target", "expected"),
    [
        ("sh:targetSubjectsOf v:tag", ["a", "b"]),
        ("sh:targetObjectsOf v:feeds", ["b", "c"]),
        ("sh:targetNode v:a, v:c, v:absent", ["a", "c"]),
    ],
)
def test_other_targets(offenders, target, expected):
    data = (
        "v:a v:serial 1 ; v:tag 1 ; v:feeds v:b, v:c . v:b v:serial 1 ; v:tag 2 . v:c v:serial 1."
    )
    assert offenders("sh:uniqueValuesFor v:serial", data, target) == expected


def test_whole_value_sets_are_compared_as_exact_terms(offenders):
    values = ["1, 2", "2, 1, 1", "1", '"1"', "01", "1.0", '"1"@en', '"1"@fr', "<urn:x>", '"urn:x"']
    data = "".join(f"v:n{n} a v:Pump ; v:serial {value} .\n" for n, value in enumerate(values))
    data += "v:y a v:Pump . v:z a v:Pump ."
    assert offenders("sh:uniqueValuesFor v:serial", data) == ["n0", "n1"]


def test_n_triples(keyproof, write):
    write("data.nt", '<urn:a> <urn:id> "1" .\n<urn:b> <urn:id> "1" .\n<urn:a> <urn:id> "1" .\n')
    write("s.ttl", PREFIXES + "[] sh:targetSubjectsOf <urn:id> ; sh:uniqueValuesFor <urn:id> .")
    (group,) = keyproof.check("data.nt", "-c", "s.ttl").only["groups"]
    assert [(row["focus_node"], row["line"]) for row in group["rows"]] == [
        ("urn:a", 1),
        ("urn:b", 2),
    ]


def test_arrays_are_value_sets(keyproof, write):
    write("a.jsonl", '{"k": [1, 2]}\n{"k": [2, 1]}\n{"k": []}\n{"k": []}\n{"k": [1]}\n')
    write("shapes.ttl", PREFIXES + "v:K sh:uniqueValuesFor v:k .")
    result = keyproof.check("a.jsonl", "-c", "shapes.ttl").only
    assert (result["records"], result["anomalous_records"]) == (3, 2)


@pytest.mark.parametrize("ending", ["", "\n", "v:z a v:Tank ."])
@pytest.mark.parametrize(
    "term", ["1", "-12", "1.5", "1e3", "true", '"1"', '"1."', "v:x", "_:b1", '"1"@en', "<urn:1.>"]
)
def test_closing_dot_changes_no_term(offenders, term, ending):
    gap = " " if ending and term[0] in "tv_" else ""
    data = f"v:a a v:Pump ; v:serial {term} . v:b a v:Pump ; v:serial {term}.{gap}{ending}"
    assert offenders("sh:uniqueValuesFor v:serial", data) == ["a", "b"]


@pytest.mark.parametrize("quote", ["'", '"'])
@pytest.mark.parametrize("text", [r"aQ\tb", r"aQQ\\b", r"Q\Q", r"Q#<\n", "_:b1 _:B1 Qé"])
def test_long_strings_equal_short_ones(offenders, quote, text):
    long = f"QQQ{text}QQQ".replace("Q", quote)
    short = "Q" + text.replace(r"\Q", "Q").replace("Q", r"\Q") + "Q"
    data = rf"""<urn:it's#> v:it\'s "", '' . # it's
        v:a a v:Pump ; v:serial {long} . v:b a v:Pump ; v:serial {short.replace("Q", quote)} ."""
    assert offenders("sh:uniqueValuesFor v:serial", data) == ["a", "b"]


@pytest.mark.parametrize(
    "constraint",
    [
        'sh:node v:Base . v:Base dqs:unique "serial" ; sh:node v:Keys',
        "sh:and ( v:Other [ sh:node [ sh:property [ sh:path v:serial ; dqs:unique true ] ] ] )",
        'dqs:unique "serial" . v:Off sh:deactivated true ; sh:node v:Keys',
        "sh:path v:serial ; dqs:unique true . v:Off sh:deactivated true ; sh:property v:Keys",
    ],
)
def test_targets_reach_the_shapes_that_a_shape_includes(offenders, constraint):
    data = "v:a a v:Pump ; v:serial 1 . v:b a v:Pump ; v:serial 1 . v:c v:serial 1 ."
    assert offenders(constraint, data) == ["a", "b"]


@pytest.fixture
def on_rdf(keyproof, write):
    def check(turtle, data="v:a a v:Pump ; v:serial 1 ."):
        write("data.ttl", PREFIXES + data)
        write("shapes.ttl", PREFIXES + turtle)
        return keyproof.check("data.ttl", "-c", "shapes.ttl")

    return check


@pytest.mark.parametrize(
    "link", ["sh:or ( v:B )", "sh:property [ sh:path v:motor ; sh:node v:B ]", "v:sees v:B"]
)
def test_shape_without_targets_never_passes_on_rdf(on_rdf, link):
    run = on_rdf(f'v:K sh:targetClass v:Pump ; {link} . v:B dqs:unique "serial" .')
    assert run.status == 2
    assert "has no target" in run.stderr


def test_property_must_exist_only_for_classes_in_the_data(on_rdf):
    assert on_rdf(shape("serial") + shape("tag", target="Valve")).status == 0
    for name in ["seriel", "v:serial"]:
        run = on_rdf(shape(name))
        assert run.status == 2
        assert f"no field '{name}'" in run.stderr


@pytest.mark.parametrize("values", ["v:serial 1, 2", "v:serial 1 ; <urn:other:serial> 2"])
def test_several_values_under_a_plain_name_are_a_doubt_if_one_is_shared(on_rdf, values):
    run = on_rdf(shape("serial"), f"v:a a v:Pump ; v:serial 1 . v:b a v:Pump ; {values} .")
    assert (run.status, "shares a value of 'serial'" in run.only["message"]) == (2, True)
    apart = f"v:a a v:Pump ; v:serial 3 . v:b a v:Pump ; {values} ."
    assert on_rdf(shape("serial"), apart).status == 0


def test_file_named_after_the_class_hides_no_other(keyproof, write):
    write("data/Pump.csv", "serial\n1\n")
    write("data/Pump2.csv", "serial\n1\n")
    write("shapes.ttl", PREFIXES + shape("serial"))
    assert keyproof.check("data/Pump.csv", "data/Pump2.csv", "-c", "shapes.ttl").status == 1
    assert "data/Pump2.csv is either more" in keyproof.check("data", "-c", "shapes.ttl").stderr
    assert keyproof.check("data/Pump.csv", "-c", "shapes.ttl").report["warnings"] == []


@pytest.mark.parametrize("written", ["<http://e.org/Pump/>", '"http://e.org/Pump"'])
def test_a_class_with_a_last_slash_or_in_quotes_is_a_near_miss(keyproof, write, written):
    prefixes = "@prefix sh: <http://www.w3.org/ns/shacl#> . @prefix e: <http://e.org/> ."
    write("s.ttl", f"{prefixes} e:S sh:targetClass e:Pump ; sh:uniqueValuesFor e:serial .")
    write("d.ttl", f"{prefixes} e:a a {written} ; e:serial 1 .")
    assert "matches nothing" in keyproof.check("d.ttl", "-c", "s.ttl").stderr
