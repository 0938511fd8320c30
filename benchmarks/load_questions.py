"""Distinct questions about Chinook for load.py, each with its own SQL and its right rows."""

import calendar
import random
import re
import sqlite3
from collections import defaultdict
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

# A query for the values, then the question and the SQL that they go into.
FORMS = [
    (
        "SELECT Title FROM Album",
        "Which tracks are on the album {0}?",
        """SELECT t.Name FROM Track t JOIN Album a ON a.AlbumId = t.AlbumId
        WHERE a.Title = '{0}' ORDER BY t.TrackId""",
    ),
    (
        "SELECT Name FROM Artist",
        "How many tracks does each album by the artist {0} have?",
        """SELECT a.Title, COUNT(*) AS tracks FROM Artist r
        JOIN Album a ON a.ArtistId = r.ArtistId JOIN Track t ON t.AlbumId = a.AlbumId
        WHERE r.Name = '{0}' GROUP BY a.AlbumId, a.Title ORDER BY tracks DESC, a.Title""",
    ),
    (
        "SELECT Title FROM Album",
        "How much revenue has each track of the album {0} brought in?",
        """SELECT t.Name, ROUND(SUM(l.UnitPrice * l.Quantity), 2) AS revenue FROM InvoiceLine l
        JOIN Track t ON t.TrackId = l.TrackId JOIN Album a ON a.AlbumId = t.AlbumId
        WHERE a.Title = '{0}' GROUP BY t.TrackId, t.Name ORDER BY revenue DESC, t.Name""",
    ),
    (
        "SELECT Composer FROM Track WHERE Composer NOT LIKE '%,%'",
        "How many tracks by the composer {0} are there in each genre?",
        """SELECT g.Name, COUNT(*) AS tracks FROM Track t JOIN Genre g ON g.GenreId = t.GenreId
        WHERE t.Composer = '{0}' GROUP BY g.GenreId, g.Name ORDER BY tracks DESC, g.Name""",
    ),
    (
        "SELECT Name FROM Track WHERE TrackId % 6 = 0",
        "Which playlists have the track {0}?",
        """SELECT DISTINCT p.Name FROM Playlist p
        JOIN PlaylistTrack x ON x.PlaylistId = p.PlaylistId JOIN Track t ON t.TrackId = x.TrackId
        WHERE t.Name = '{0}' ORDER BY p.Name""",
    ),
    (
        "SELECT BillingCountry, year, year + 1 FROM dated",
        "What were total sales by billing city in {0} in {1}?",
        """SELECT BillingCity, ROUND(SUM(Total), 2) AS sales FROM Invoice
        WHERE BillingCountry = '{0}' AND InvoiceDate >= '{1}-01-01' AND InvoiceDate < '{2}-01-01'
        GROUP BY BillingCity ORDER BY sales DESC, BillingCity""",
    ),
    (
        "SELECT FirstName, LastName, year, year + 1 FROM dated JOIN Customer USING (CustomerId)",
        "List the invoices of the customer {0} {1} in {2}.",
        """SELECT i.InvoiceId, i.InvoiceDate, i.Total FROM Invoice i
        JOIN Customer c ON c.CustomerId = i.CustomerId
        WHERE c.FirstName = '{0}' AND c.LastName = '{1}'
        AND i.InvoiceDate >= '{2}-01-01' AND i.InvoiceDate < '{3}-01-01' ORDER BY i.InvoiceId""",
    ),
    (
        """SELECT month_name(InvoiceDate), year, date(InvoiceDate, 'start of month'),
        date(InvoiceDate, 'start of month', '+1 month') FROM dated""",
        "How much did each customer spend in {0} {1}?",
        """SELECT c.FirstName, c.LastName, ROUND(SUM(i.Total), 2) AS spent FROM Customer c
        JOIN Invoice i ON i.CustomerId = c.CustomerId
        WHERE i.InvoiceDate >= '{2}' AND i.InvoiceDate < '{3}'
        GROUP BY c.CustomerId, c.FirstName, c.LastName ORDER BY spent DESC, c.CustomerId""",
    ),
    (
        "SELECT Name, column1 FROM Genre, (VALUES (3), (5), (8), (10), (15), (20))",
        "What are the {1} longest tracks in the genre {0}?",
        """SELECT t.Name, t.Milliseconds FROM Track t JOIN Genre g ON g.GenreId = t.GenreId
        WHERE g.Name = '{0}' ORDER BY t.Milliseconds DESC, t.TrackId LIMIT {1}""",
    ),
]
DATED = "WITH dated AS (SELECT *, CAST(substr(InvoiceDate, 1, 4) AS INT) AS year FROM Invoice)"
# Values that a person would type as they stand.
PLAIN = re.compile(r"[\w&/-]+( [\w&/-]+)*")


@dataclass(frozen=True)
class Case:
    question: str
    sql: str
    rows: list[list[Any]]

    def summary(self) -> str:
        return f"The first of the results is {', '.join(map(str, self.rows[0]))}."


def spelled_variously(connection: sqlite3.Connection) -> set[str]:
    """Querent widens a filter on one of these to every spelling, and so gives other rows."""
    spellings = defaultdict(set)
    for (text,) in connection.execute("SELECT Name FROM Track UNION SELECT Composer FROM Track"):
        spellings[" ".join(str(text).lower().split())].add(text)
    return {text for texts in spellings.values() if len(texts) > 1 for text in texts}


def cases(database: Path) -> list[Case]:
    """All that have rows, in a fixed shuffled order."""
    found = {}
    with closing(sqlite3.connect(f"{database.as_uri()}?mode=ro", uri=True)) as connection:
        connection.create_function("month_name", 1, lambda day: calendar.month_name[int(day[5:7])])
        left_out = spelled_variously(connection)
        for values, question, sql in FORMS:
            for row in sorted(set(connection.execute(f"{DATED} {values}"))):
                if all(PLAIN.fullmatch(str(value)) and value not in left_out for value in row):
                    query = " ".join(sql.split()).format(*row)
                    rows = [list(each) for each in connection.execute(query)]
                    case = Case(question.format(*row), query, rows)
                    found[case.question.lower()] = case
    kept = [case for case in found.values() if case.rows]
    random.Random(0).shuffle(kept)
    return kept
