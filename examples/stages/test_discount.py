import unittest

from discount import total


class Discounts(unittest.TestCase):
    def test_a_code_works_in_any_letter_case(self):
        self.assertEqual(total(1000, "tea10"), 900)

    def test_an_unknown_code_changes_nothing(self):
        self.assertEqual(total(1000, "COFFEE"), 1000)
