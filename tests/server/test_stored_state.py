"""What a server of an earlier release stored."""

from conftest import ROOT
from projects import restore
from servers import Server


def test_version_2_opens_whole_and_goes_on(keyproof, write, tmp_path):
    write("data/orders.csv", "id,status,note\n1,open,a\n2,open,b\n2,paid,NA\n3,paid,d\n")
    restore(ROOT / "tests/states/2.sql", tmp_path / ".keyproof/state.db", tmp_path)
    server = Server(keyproof).start()
    try:
        server.token = "stored-token"
        assert server.container("orders")["read_options"] == {"null_values": ["NA"]}
        assert [check["rule"] for check in server.items("quality-checks")] == ["unique", "notNull"]
        assert server.get("operations/schedule/1")["crontab"] == "0 3 * * *"
        assert server.get("operations/1")["result"] == "success"
        assert server.get("anomalies/1")["description"] == "Loaded twice"
        assert server.scan()["result"] == "success"
        found = {item["id"]: item["status"] for item in server.items("anomalies")}
        assert found == {1: "Acknowledged", 2: "Active", 3: "Active"}
    finally:
        server.stop()
