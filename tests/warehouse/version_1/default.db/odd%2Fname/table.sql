SET TIME ZONE 'Europe/Paris';
CREATE TABLE `this` (
  `n` INT,
  `s` STRING)
USING `csv`
OPTIONS (
  'header' = 'true',
  'sep' = ';');
