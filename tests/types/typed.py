"""`graft sql` with the types of sample_types.h."""

import os

from command import CommandTest

PLUGIN = ["--plugin", os.environ["SAMPLE_TYPES"]]


class TypedTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.graft = self.typed()

    def typed(self, *arguments):
        return self.start(*PLUGIN, "--set", "graft.validate=true", *arguments)

    def assert_values(self, expected):
        for expression, text in expected.items():
            with self.subTest(expression):
                self.assertEqual(self.graft(f"SELECT {expression}"), [text])

    def assert_refused(self, error, *statements):
        for statement in statements:
            with self.subTest(statement):
                self.assert_fails(self.graft, statement, error)
