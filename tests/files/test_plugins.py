from harness import FilesTest, overwrite, table, view


class Plugins(FilesTest):
    def test_an_unknown_scheme(self):
        for statement in [view("nowhere://a/b"), overwrite("nowhere://a/b")]:
            self.refused(statement, "FILE_SYSTEM_NOT_FOUND", "nowhere://", "memory")
        self.assertEqual(self.names(), [])

    def test_every_format_works_in_memory(self):
        for using in ["parquet", "json", "csv", "avro"]:
            path = f"memory://store/{using}"
            options = "partitionOverwriteMode 'dynamic'"
            self.sql.run(
                table(path, using=using, options=options, name=f"w_{using}"),
                f"INSERT INTO w_{using} VALUES (1, 1), (2, 2)",
                f"INSERT OVERWRITE w_{using} VALUES (3, 2), (4, 3)",
            )
            self.assertEqual(self.read(path, "", "(n INT)", using), ["1|1", "3|2", "4|3"])
            self.assertEqual(self.read(f"{path}/day=[12]/*", "", "(n INT)", using), ["1", "3"])
        self.assertEqual(self.names(), [])
