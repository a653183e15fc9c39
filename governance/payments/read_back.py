"""What a contact must state about a payment."""

from functools import partial

from governance.formats.amounts import currencies_of, read_figure
from governance.money import Money
from governance.names import sound_the_same
from governance.payments import queries
from governance.policy.queries import current_policy
from governance.requests.kinds import Question, last_four
from governance.requests.models import Request


def questions(request: Request, contact: str) -> list[Question]:
    accounts, subtotals = queries.accounts_of(request), queries.subtotals_of(request)
    if request.instructed_by_id:
        if contact != f"person:{request.instructed_by_id}":
            return []
    else:
        subtotals = [s for s in subtotals if accounts[s.account].payee.contact.key == contact]
    if not (count := sum(each.count for each in subtotals)):
        return []

    asked = []
    if count > 1:
        asked.append(Question("count", "How many payments are there?", partial(_is_count, count)))
    if len(totals := queries.sums_of(subtotals)) == 1:
        label = "What is the amount?" if count == 1 else "What is their total?"
        asked.append(Question("amount", label, partial(_is_amount, totals[0])))
        asked.append(Question("currency", "In which currency?", partial(_is_currency, totals[0])))
    else:
        asked += [
            Question(
                total.currency,
                f"What is the total in {total.currency}?",
                partial(_is_amount, total),
            )
            for total in totals
        ]
    if len({each.account for each in subtotals}) == 1:
        only = subtotals[0]
        if request.instructed_by_id:
            is_payee = partial(sound_the_same, written=only.payee_name)
            asked.append(Question("payee", "Who is to be paid?", is_payee))
        if not accounts[only.account].is_established(current_policy()):
            label = "What are the last four characters of the account?"
            asked.append(last_four(label, of=only.bank_account.number))
    return asked


def _is_count(count: int, answer: str) -> bool:
    if not answer.strip().isdecimal():
        raise ValueError("Type a whole number.")
    return int(answer) == count


def _is_amount(total: Money, answer: str) -> bool:
    # Either reading of "25,000" will do: asking which was meant would hint at the right one.
    figure = read_figure(answer)
    in_currency = not figure.currencies or total.currency in figure.currencies
    return in_currency and total.amount in figure.readings.values()


def _is_currency(total: Money, answer: str) -> bool:
    if not (meant := currencies_of(answer)):
        raise ValueError("Use a three-letter currency code, like EUR or USD.")
    return total.currency in meant
