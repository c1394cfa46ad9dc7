from wordlists import store
from wordlists.core.text.spelling import compute_key, parse_breaks
from wordlists.review.decisions.verdicts import Decision, Verdict
from wordlists.review.decisions.writer import save_decisions
from wordlists.review.items.candidates import Candidate
from wordlists.review.items.queries import find_open_items
from wordlists.review.items.refill import refill_queues
from wordlists.review.leases import find_unavailable_keys, lease_items
from wordlists.store.words import compute_stamp


def fill_queues(project, **queues):
    """Refill the queues from `text>proposal` pairs, best first: `bad="dom-inus>do-mi-nus ..."`."""
    candidates = [
        Candidate(compute_key(text), queue, parse_breaks(proposal), -index, 0.9, text=text)
        for queue, pairs in queues.items()
        for index, (text, proposal) in enumerate(pair.split(">") for pair in pairs.split())
    ]
    refill_queues(project, candidates, {})


def get_queue_keys(project, queue, queue_filter=None):
    return [item.key for item in find_open_items(project, queue, queue_filter)]


def get_stamp(word_list, key):
    return compute_stamp(store.get_entry(word_list, key))


def decide_word(project, author, text, seen_stamp="", **options):
    return save_decisions(
        project, author, [Decision(compute_key(text), Verdict.BREAKS, (text,), seen_stamp)], **options
    )


def lease_words(project, user, items, max_count, leased_keys=()):
    return lease_items(project, user, items, max_count, leased_keys, find_unavailable_keys(project, user))
