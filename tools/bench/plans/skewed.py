"""A shop whose data breaks the usual assumptions: that values are equally common, and independent.

Keys follow Zipf's law. A city gives its country and a product's brand its category. Across joins,
the customers with the most orders are the premium ones, the products that sell most are the cheap
ones, and most orders are recent. A third of the orders have no coupon.
"""

import argparse
import shutil
from pathlib import Path

from tools.bench.engines import DuckDB

MACROS = [
    "CREATE MACRO chance(i, salt) AS hash(hash(i) // 16 + salt) % 1000003 / 1000003",
    "CREATE MACRO pick(i, salt, n) AS floor(chance(i, salt) * n)::INT",
    # From 0 to n - 1, where k is about k + 1 times as rare as 0.
    "CREATE MACRO zipf(i, salt, n) AS floor(pow(n + 1, chance(i, salt)))::INT - 1",
]

TABLES = {
    "cities": """
        SELECT i::INT id, 'country ' || i // 40 country, 'region ' || i // 400 region
        FROM range(2000) t(i)""",
    "customers": """
        SELECT i::INT id, zipf(i, 1, 2000) city, 'country ' || city // 40 country,
               if(i < 1000, 'premium', if(pick(i, 2, 10) = 0, 'business', 'basic')) tier,
               18 + pick(i, 3, 60) age, age * 900 + pick(i, 4, 5000) income
        FROM range(100000) t(i)""",
    "products": """
        SELECT i::INT id, pick(i, 5, 500) brand, 'category ' || brand // 25 category,
               (1 + i // 40 + pick(i, 6, 5))::INT price
        FROM range(20000) t(i)""",
    "days": """
        SELECT i::INT id, year(DATE '1950-01-01' + i::INT) AS year,
               month(DATE '1950-01-01' + i::INT) AS month
        FROM range(36525) t(i)""",
    "coupons": """
        SELECT i::INT id, if(i < 10, 'public', 'personal') kind FROM range(5000) t(i)""",
    "orders": """
        SELECT i::INT id, zipf(i, 7, 100000) customer, zipf(i, 8, 20000) product,
               27393 - floor(pow(chance(i, 9), 2) * 1826)::INT AS day,
               day + 1 + zipf(i, 10, 30) shipped,
               if(pick(i, 11, 3) = 0, NULL, zipf(i, 12, 5000)) coupon,
               if(day > 27390, 'open', if(pick(i, 13, 100) = 0, 'returned', 'done')) status
        FROM range(1000000) t(i)""",
    "reviews": """
        SELECT zipf(i, 14, 20000) product, pick(i, 15, 100000) customer,
               if(product < 100, 5 - zipf(i, 16, 5), 1 + pick(i, 16, 5)) stars
        FROM range(20000) t(i)""",
}

CUSTOMER = "o.customer = c.id"
PRODUCT = "o.product = p.id"
DAY = "o.day = d.id"

# Each is what follows `SELECT count(*) FROM`.
QUERIES = {
    "common key": f"orders o, products p WHERE {PRODUCT} AND o.customer = 0",
    "rare status": f"""orders o, customers c, products p WHERE {CUSTOMER} AND {PRODUCT}
        AND o.status = 'returned' AND p.category = 'category 3'""",
    "city, country": f"""orders o, customers c WHERE {CUSTOMER}
        AND c.city < 40 AND c.country = 'country 0'""",
    "age, income": f"""orders o, customers c, cities t WHERE {CUSTOMER} AND c.city = t.id
        AND c.age > 70 AND c.income > 63000""",
    "premium": f"""orders o, customers c, products p WHERE {CUSTOMER} AND {PRODUCT}
        AND c.tier = 'premium' AND p.category = 'category 7'""",
    "cheap": f"""orders o, customers c, products p WHERE {CUSTOMER} AND {PRODUCT}
        AND p.price < 8 AND c.tier = 'business'""",
    "costly": f"""orders o, products p, days d WHERE {PRODUCT} AND {DAY}
        AND p.price > 400 AND d.month = 6""",
    "last year": f"""orders o, days d, customers c WHERE {DAY} AND {CUSTOMER}
        AND d.year = 2024 AND c.age < 25""",
    "first year": f"""orders o, days d, products p WHERE {DAY} AND {PRODUCT}
        AND d.year <= 2020 AND p.price < 50""",
    "NULL keys": f"""orders o, coupons k, customers c WHERE o.coupon = k.id AND {CUSTOMER}
        AND k.kind = 'public' AND c.age < 40""",
    "Zipf on Zipf": f"""orders o, reviews r, days d WHERE o.product = r.product AND {DAY}
        AND d.year = 2021 AND d.month = 3 AND r.stars = 1""",
    "big cities": f"""orders o, customers c, cities t, products p WHERE {CUSTOMER} AND {PRODUCT}
        AND c.city = t.id AND t.country = 'country 0' AND p.brand < 100""",
    "neighbours": """customers a, customers b, reviews r WHERE a.city = b.city
        AND r.customer = b.id AND a.tier = 'premium' AND r.stars = 2""",
    "groups": """(SELECT brand, category FROM products GROUP BY brand, category) g,
        (SELECT DISTINCT category FROM products WHERE brand < 250) h
        WHERE g.category = h.category""",
    "late and open": f"""orders o, customers c, days d WHERE {CUSTOMER} AND {DAY}
        AND o.status = 'open' AND o.shipped > 27395 AND d.year = 2024""",
    "never reviewed": f"""orders o, products p WHERE {PRODUCT} AND p.brand < 50
        AND NOT EXISTS (SELECT 1 FROM reviews r WHERE r.product = p.id)""",
}


def queries() -> dict[str, str]:
    return {name: f"SELECT count(*) FROM {text}" for name, text in QUERIES.items()}


def tables(arguments: argparse.Namespace) -> dict[str, Path]:
    """The Parquet file of each table, generated on first use."""
    folder: Path = arguments.cache / "skewed"
    if not folder.exists():
        partial = folder.with_suffix(".partial")
        shutil.rmtree(partial, ignore_errors=True)
        partial.mkdir(parents=True)
        with DuckDB(arguments) as duckdb:
            for macro in MACROS:
                duckdb.run(macro)
            for name, query in TABLES.items():
                duckdb.run(f"COPY ({query}) TO {duckdb.quoted(partial / f'{name}.parquet')}")
        partial.rename(folder)
    return {name: folder / f"{name}.parquet" for name in TABLES}
