"""A plugin's estimator, cost model and join enumerator."""

import subprocess
import unittest
from pathlib import Path

from running import BUILD, run

EXAMPLE = Path(__file__).parents[2] / "examples/planner"
THREE = "SELECT count(*) FROM range(5) a JOIN range(6) b USING (id) JOIN range(7) c USING (id)"


class ReplacedPlanner(unittest.TestCase):
    def test_the_example_finds_the_same_answers_by_other_plans(self):
        plugin = BUILD / "lib/examples/libtextbook_planner.so"
        command = [BUILD / "bin/compare_planners", plugin, "textbook"]
        report = subprocess.check_output(
            [*command, EXAMPLE / "tables", EXAMPLE / "queries"], text=True
        )
        lines = [line.split()[-5:] for line in report.splitlines()[1:]]
        usual, other = lines[::2], lines[1::2]
        self.assertEqual([line[4] for line in other], ["same"] * 3)
        self.assertNotEqual([line[1] for line in usual], [line[1] for line in other])

    def test_a_wrong_order_is_refused(self):
        for name in ["forgetful", "repeating"]:
            found = run([THREE], **{"graft.planner.joinEnumerator": name})
            self.assertEqual(found, ["INVALID_JOIN_ORDER"])

    def test_an_unknown_name_is_refused_until_it_is_taken_back(self):
        setting = "SET graft.planner.costModel = "
        found = run([setting + "random", THREE, setting + "default", THREE])
        self.assertEqual(found[1::2], ["INVALID_CONF_VALUE.OUT_OF_RANGE_OF_OPTIONS", [["5"]]])
