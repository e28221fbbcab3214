"""The comparison must accept what a workload leaves open, and nothing else."""

import tempfile
import unittest
from pathlib import Path

from harness.outputs import OutputError, Reference, check
from harness.workloads import WORKLOADS


class OutputsTest(unittest.TestCase):
    def write(self, parts: list[str]) -> Path:
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        for index, text in enumerate(parts):
            (folder / f"part-{index:05}").write_text(text)
        return folder

    def assert_agrees(self, workload: str, expected: str, parts: list[str]) -> None:
        comparison = WORKLOADS[workload].comparison
        folder = self.write([expected])
        summary = check(self.write(parts), comparison, Reference(folder, check(folder, comparison, None)))
        self.assertEqual(summary.rows, expected.count("\n"))

    def assert_rejected(self, workload: str, expected: str, parts: list[str], reason: str) -> None:
        with self.assertRaisesRegex(OutputError, reason):
            self.assert_agrees(workload, expected, parts)

    def test_rows_may_come_in_any_order_and_part(self) -> None:
        self.assert_agrees("wordcount", "a,1\nb,2\nc,3\n", ["c,3\n", "", "b,2\na,1\n"])

    def test_wrong_row(self) -> None:
        self.assert_rejected("wordcount", "a,1\nb,2\n", ["a,1\nb,3\n"], "rows differ")

    def test_values_swapped_between_rows(self) -> None:
        self.assert_rejected("wordcount", "a,1\nb,2\n", ["a,2\nb,1\n"], "rows differ")

    def test_row_repeated_in_place_of_another(self) -> None:
        self.assert_rejected("wordcount", "a,1\nb,2\n", ["a,1\na,1\n"], "rows differ")
        self.assert_rejected("pagerank", "1,0.5\n2,0.5\n", ["1,0.5\n1,0.5\n"], "values differ")

    def test_missing_or_extra_row(self) -> None:
        for workload in WORKLOADS:
            with self.subTest(workload):
                self.assert_rejected(workload, "1,1\n2,2\n", ["1,1\n"], "1 rows against 2")
                self.assert_rejected(workload, "1,1\n2,2\n", ["1,1\n2,2\n2,2\n"], "3 rows against 2")

    def test_sort_may_be_cut_anywhere(self) -> None:
        self.assert_agrees("sort", "a\nb\nc\n", ["a\n", "", "b\nc\n"])

    def test_sort_with_rows_or_parts_reordered(self) -> None:
        self.assert_rejected("sort", "a\nb\nc\n", ["a\nc\nb\n"], "rows differ")
        self.assert_rejected("sort", "a\nb\nc\n", ["c\n", "a\nb\n"], "rows differ")

    def test_doubles_may_differ_by_rounding(self) -> None:
        self.assert_agrees("kmeans", "0,1.5,0.0002\n1,1000,3\n", ["1,1000.0001,3.0\n0,1.5000001,2.0E-4\n"])

    def test_wrong_doubles(self) -> None:
        for row in ("0,1.5,2.0001\n", "0,1.5,nan\n", "0,1.5\n", "1,1.5,2\n"):
            with self.subTest(row):
                self.assert_rejected("kmeans", "0,1.5,2\n", [row], "values differ")

    def test_malformed_output(self) -> None:
        self.assert_rejected("wordcount", "", [], "no part files")
        self.assert_rejected("wordcount", "a,1\n", ["a,1"], "does not end with a newline")
        self.assert_rejected("pagerank", "1,0.5\n", ["1,half\n"], "half")
