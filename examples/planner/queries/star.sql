SELECT city, sum(amount)
FROM sales JOIN items USING (item) JOIN shops USING (shop)
WHERE kind = 3 AND city < 9
GROUP BY city
