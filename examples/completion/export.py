"""Prints the orders as CSV."""

import csv
import sys

ORDERS = [("1001", "Tea, green", "4.50"), ("1002", "Mug", "9.00")]

writer = csv.writer(sys.stdout, lineterminator="\n")
writer.writerow(("order", "item", "total"))
writer.writerows(ORDERS)
