"""The package's modules form no cycle, and a type checker sees through its lazy names."""

import graphlib

import pytest

import aucplan


def test_no_module_imports_itself_through_others():
    graph = pytest.importorskip("grimp").build_graph("aucplan", cache_dir=None)
    imports = {name: graph.find_modules_directly_imported_by(name) for name in graph.modules}
    assert len(list(graphlib.TopologicalSorter(imports).static_order())) > 100


def test_every_public_name_is_offered_to_an_editor():
    assert {"sweep", "pilot", "populations"} < set(aucplan.__all__) <= set(dir(aucplan))


def test_a_command_leaves_the_cores_to_its_fits(script, monkeypatch):
    monkeypatch.delenv("OPENBLAS_NUM_THREADS", raising=False)
    source = """
from aucplan.cli import main
try:
    main()
finally:
    import numpy, threadpoolctl
    pools = threadpoolctl.ThreadpoolController().select(internal_api="openblas").info()
    print(max((pool["num_threads"] for pool in pools), default=1))
"""
    assert script(source, "--version").communicate(timeout=60)[0].split()[-1] == "1"
