import keyproof as package


def test_the_report_lists_what_is_skipped(write, tmp_path):
    write("d/users.csv", "id\n1\n")
    checks = [{"rule": "unique", "container": name, "fields": ["id"]} for name in ["users", "pay"]]
    assert not package.check(tmp_path / "d", checks=checks).passed
    report = package.check(tmp_path / "d", checks=checks, skip_missing_tables=True)
    assert report.passed
    assert report.skipped == [package.Skipped("unique:id", "pay", "its table has no data")]
