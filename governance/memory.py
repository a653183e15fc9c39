"""Reading the database once, where many rules ask the same question.

Most of an action's time goes to building queries, and it holds the lock while it does. Under that
lock nobody else writes, so an answer stays true until this connection changes a table that the
answer was read from. `Memory` watches the SQL to know when that is. Nothing is kept from one
action to the next.
"""

import re
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import wraps
from inspect import unwrap
from typing import Any

from django.db import connection
from django.db.models import Model

_READS = re.compile(r'(?:FROM|JOIN) "(\w+)"')
_WRITES = re.compile(r'(?:INSERT(?: OR IGNORE)? INTO|UPDATE|DELETE FROM) "(\w+)"')


@dataclass
class Memory:
    answers: dict[Hashable, tuple[Any, set[str]]] = field(default_factory=dict)
    read_from: dict[str, set[Hashable]] = field(default_factory=dict)
    #: The tables read so far by each question that is being answered, outermost first.
    reading: list[set[str]] = field(default_factory=list)

    def watch(self, execute: Callable[..., Any], sql: str, *rest: Any) -> Any:
        if self.reading:
            self.reading[-1].update(_READS.findall(sql))
        if written := _WRITES.match(sql):
            for question in self.read_from.pop(written[1], ()):
                self.answers.pop(question, None)
        elif not sql.startswith("SELECT"):  # Such as a rollback to a savepoint.
            self.answers.clear()
        return execute(sql, *rest)

    def answer(self, question: Hashable, ask: Callable[[], Any]) -> Any:
        if question in self.answers:
            value, tables = self.answers[question]
        else:
            self.reading.append(tables := set())
            try:
                value = ask()
            finally:
                self.reading.pop()
            self.learn(question, value, tables)
        if self.reading:
            self.reading[-1].update(tables)
        return value

    def learn(self, question: Hashable, value: Any, tables: set[str]) -> None:
        # An answer that came from no table, such as prefetched rows, could never be outdated.
        for table in tables:
            self.answers[question] = value, tables
            self.read_from.setdefault(table, set()).add(question)


_current: ContextVar[Memory | None] = ContextVar("memory", default=None)


@contextmanager
def remembering() -> Iterator[None]:
    """Start with nothing known. If the block ends well, one around it learns what this knows."""
    memory = Memory()
    with _current.set(memory), connection.execute_wrapper(memory.watch):
        yield
    if outer := _current.get():
        outer.answers, outer.read_from = memory.answers, memory.read_from


def remembered[*Arguments, Answer](
    query: Callable[[*Arguments], Answer],
) -> Callable[[*Arguments], Answer]:
    """While `remembering`, ask once. Callers share the answer, so they must not change it.

    The answer may depend only on the database and on what makes the arguments equal: for a model,
    its primary key.
    """

    @wraps(query)
    def recall(*arguments: *Arguments) -> Answer:
        if not (memory := _current.get()):
            return query(*arguments)
        return memory.answer((query, arguments), lambda: query(*arguments))

    return recall


def store(instance: Model, *, as_answer_to: Callable[[], Model]) -> None:
    """Save the row that a remembered query returned, and spare that query from reading it back."""
    instance.save(force_update=True)
    if memory := _current.get():
        memory.learn((unwrap(as_answer_to), ()), instance, {instance._meta.db_table})
