from dataclasses import replace

from stored_results import CHAIN, changed

from specc.runtime.report.summary import tables
from specc.runtime.results import machine
from specc.runtime.results.finished import Finished


def test_equal_nodes_share_a_table_and_others_do_not(monkeypatch):
    def on(node, partition="trial/main", **hardware):
        own = replace(CHAIN.provenance.machine, **{"host": node, "memory": 270_112_000_000, **hardware})
        monkeypatch.setattr(machine, "this_machine", lambda: own)
        return changed(CHAIN, spec=node, node=node, machine=machine.cluster_machine(partition))

    results = on("a"), on("b", memory=270_098_000_000), on("c", processor="Another"), on("d", "trial/other")
    assert [[row.spec for row in table.rows] for table in tables(results)] == [["a", "b"], ["c"], ["d"]]


def test_a_result_of_another_machine_hides_none_of_this_ones():
    elsewhere = changed(CHAIN, machine=replace(CHAIN.provenance.machine, host="other"), fingerprint="other")
    assert list(Finished([CHAIN, elsewhere]).by_stamp.values()) == [CHAIN, elsewhere]
    assert not Finished([CHAIN, changed(CHAIN, status="wrong")]).by_stamp
