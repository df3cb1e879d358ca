SET TIME ZONE 'Europe/Paris';
USE `shop`;
CREATE VIEW `this` (total, noon)
AS SELECT sum(price), TIMESTAMP '2024-01-01 12:00:00' FROM orders;
