import sqlite3


def orders_of(orders, customer):
    """The numbers of one customer's orders."""
    database = sqlite3.connect(":memory:")
    database.execute("CREATE TABLE orders (number, customer)")
    database.executemany("INSERT INTO orders VALUES (?, ?)", orders)
    rows = database.execute("SELECT number FROM orders WHERE customer = ?", (customer,))
    return [number for (number,) in rows]
