SET TIME ZONE 'Europe/Paris';
CREATE TABLE `this` (
  `id` BIGINT NOT NULL COMMENT 'the key',
  `price` DECIMAL(10,2) DEFAULT 0,
  `code` CHAR(3),
  `tags` ARRAY<STRING>,
  `day` DATE)
USING `parquet`
PARTITIONED BY (`day`)
COMMENT 'What was sold';
