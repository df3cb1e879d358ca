SELECT count(*)
FROM shops JOIN sales s USING (shop)
WHERE city = 4
  AND item IN (SELECT item FROM items WHERE kind > 190)
  AND NOT EXISTS (SELECT * FROM returns r WHERE r.sale = s.sale)
