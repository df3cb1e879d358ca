SELECT reason, count(*)
FROM sales LEFT JOIN returns USING (sale) JOIN items USING (item)
WHERE kind < 2
GROUP BY reason
