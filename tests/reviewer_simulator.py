"""Simulated concurrent reviewers on a real server. Each sends the same requests as static/review."""

import html
import json
import random
import re
import secrets
import threading
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import NamedTuple

from tests.installations import fetch_url, wait_until

SHELL_PRELUDE = "from benchmarks.reviewer_setup import *; "
LONG_WAIT_SECONDS, WAITS_PER_OFFER = 3, 5


class ParsedCard(NamedTuple):
    key: str
    stamp: str
    hyphenation: str
    is_second_look: bool


def parse_card(markup):
    fields = (re.search(f'data-{name}="(.*?)"', markup)[1] for name in ("key", "stamp", "start"))
    return ParsedCard(*map(html.unescape, fields), "Already decided" in markup)


def request_json(url, headers, body=None):
    data = None if body is None else json.dumps(body).encode()
    with fetch_url(url, data, **headers, **{"Content-Type": "application/json"}) as response:
        return json.load(response)


class SimulatedReviewer:
    """One reviewer. One thread saves decisions; another requests learning and refills the batch, as the desk
    does.
    """

    def __init__(self, simulator, session):
        csrf = secrets.token_hex(16)
        self.headers = {"Cookie": f"hyphsite_session={session}; csrftoken={csrf}", "X-CSRFToken": csrf}
        self.simulator, self.cards, self.batch_size = simulator, [], 2
        self.last_offer_time = time.monotonic() - random.Random(session).uniform(
            0, 60
        )  # Stagger the reviewers' start times.
        self.last_learn_time = self.wait_seconds = 0  # the last learn request, and the delay it returned
        self.is_outdated, self.cards_lock = True, threading.Lock()

    def post_timed(self, kind, path, body):
        durations, start_time = self.simulator.durations_by_kind[kind], time.perf_counter()
        response = request_json(f"{self.simulator.server.url}/p/load/{path}", self.headers, body)
        durations.append(time.perf_counter() - start_time)
        return response

    def decide_next_card(self):
        with self.cards_lock:
            if not self.cards:
                self.simulator.durations_by_kind["no card"].append(0)
                return
            card = self.cards.pop(0)
            correct_text = self.simulator.correct_text_by_key[card.key]
            decision = {"word": card.key, "verdict": "breaks", "readings": [correct_text], "seen": card.stamp}
            action = {"type": "decide", "token": secrets.token_hex(), "decisions": [decision]}
            response = self.post_timed("saving", "review/act/", action)
        assert response["decided"] == 1 and not response["warning"], response
        (self.simulator.second_look_texts if card.is_second_look else self.simulator.decided_texts).append(
            correct_text
        )
        self.is_outdated = True
        may_request_policy = (
            self.wait_seconds <= LONG_WAIT_SECONDS
            or time.monotonic() > self.last_offer_time + WAITS_PER_OFFER * self.wait_seconds
        )
        if correct_text != card.hyphenation.lower() and may_request_policy:
            self.last_offer_time = time.monotonic()
            correction = {"old": card.hyphenation, "new": correct_text, "is_correction": False}
            self.post_timed("policies", "review/same-correction/", correction)

    def request_cards(self, replace_batch=False):
        with self.cards_lock:
            retained_cards, surplus_cards = (
                (self.cards[:1], self.cards[1:]) if replace_batch else (self.cards, [])
            )
            response = self.post_timed(
                "cards", "review/next/deal/", {"cards": [card.key for card in retained_cards], "unsaved": []}
            )
            self.cards = [card for card in retained_cards if card.key not in response["lost"]]
            self.cards += map(parse_card, response["cards"])
            self.batch_size = response["counts"]["batch"]
            if released_keys := {card.key for card in surplus_cards} - {card.key for card in self.cards}:
                self.post_timed("releasing", "review/act/", {"type": "release", "keys": list(released_keys)})

    def request_learning(self):
        if self.is_outdated and time.monotonic() > self.last_learn_time + (
            self.wait_seconds if self.cards else min(self.wait_seconds, 1)
        ):
            self.is_outdated = False
            response = self.post_timed("learning", "learn/", {})
            self.wait_seconds = response["wait"]
            if not self.wait_seconds or not self.cards:
                self.request_cards(replace_batch=not self.wait_seconds)
            self.is_outdated |= bool(self.wait_seconds) or (response["has_more"] and not self.cards)
            self.last_learn_time = time.monotonic()

    def run_step(self):
        self.decide_next_card()
        if 0 < len(self.cards) <= self.batch_size / 2:
            self.request_cards()


class ReviewerSimulator:
    """Runs reviewers on the project `load` of `site`. `correct_text_by_key` holds lower-case hyphenations."""

    def __init__(self, site, reviewer_count, correct_text_by_key):
        self.site, self.correct_text_by_key, self.errors = site, correct_text_by_key, []
        self.decided_texts, self.second_look_texts = [], []
        token, sessions = json.loads(site.run_python(f"{SHELL_PRELUDE}create_reviewers({reviewer_count})"))
        self.server, self.headers = site.serve(), {"Authorization": f"Bearer {token}"}
        self.reviewers = [SimulatedReviewer(self, session) for session in sessions]
        self.start_phase()

    def start_phase(self):
        """Reset the timings, and return the mapping from request kind to durations in seconds that later
        requests fill.
        """
        self.durations_by_kind = defaultdict(list)
        return self.durations_by_kind

    @contextmanager
    def run_reviewers(self, interval_seconds):
        """Run the reviewers inside the `with` block. Each decides about once every `interval_seconds`."""
        stop_event = threading.Event()

        def repeat_until_stopped(step, seconds, rng):
            while not stop_event.wait(seconds * rng.uniform(0.5, 1.5)):
                try:
                    step()
                except Exception as error:
                    self.errors.append(repr(error))

        with ThreadPoolExecutor(2 * len(self.reviewers)) as pool:
            for index, reviewer in enumerate(self.reviewers):
                pool.submit(repeat_until_stopped, reviewer.run_step, interval_seconds, random.Random(index))
                pool.submit(repeat_until_stopped, reviewer.request_learning, 0.2, random.Random(index))
            try:
                yield
            finally:
                stop_event.set()

    def wait_for_cards(self):
        wait_until(lambda: self.errors or all(reviewer.cards for reviewer in self.reviewers))

    def retrain(self, timeout):
        """Start a round, and return its job when it ends or after `timeout` seconds."""
        api = f"{self.server.url}/api/projects/load/"
        job, deadline = request_json(f"{api}retrain", self.headers, {}), time.monotonic() + timeout
        while job["is_active"] and time.monotonic() < deadline:
            time.sleep(0.5)
            job = request_json(f"{api}jobs/{job['id']}", self.headers)
        return job

    def collect_errors(self):
        """Return the request and server errors, and any sign of a lost, altered or duplicated decision."""
        stored_texts, change_set_count = json.loads(self.site.run_python(f"{SHELL_PRELUDE}print_decisions()"))
        errors = self.errors + re.findall(r" ERROR .*", self.server.log.read_text())
        extra_change_count = change_set_count - len(
            self.decided_texts
        )  # A second look by the same person may change nothing.
        if sorted(self.decided_texts) != sorted(
            {*map(str.lower, stored_texts)}
        ) or not 0 <= extra_change_count <= len(self.second_look_texts):
            errors.append(
                f"{len(self.decided_texts)} confirmed, {len(stored_texts)} stored, "
                f"{change_set_count} change sets"
            )
        leased_keys = [card.key for reviewer in self.reviewers for card in reviewer.cards]
        return errors + ["a word is on two desks"] * (len(leased_keys) > len(set(leased_keys)))
