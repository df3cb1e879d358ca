SELECT product, sum(units) AS units, round(sum(units * price), 2) AS revenue
FROM sales
WHERE year(day) = 2024
GROUP BY product
ORDER BY revenue DESC;
