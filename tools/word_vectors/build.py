"""Rebuilds threadline/text/data, after a change to the lists here or to `words.stem`. Takes about five minutes.

    uv run --with sentence-transformers python tools/word_vectors/build.py [FOLDER FOR CACHED EMBEDDINGS]

Each common English word is embedded once by two public models, pulled towards its groups in related.txt, and cut to
256 four-bit numbers. The product only ever reads the result.
"""

import json
import shelve
import sys
import tempfile
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download
from sentence_transformers import SentenceTransformer

from threadline.text.lexicon import DIMENSIONS, MIDDLE, SCALE
from threadline.text.words import STOP_WORDS, stem

HERE = Path(__file__).parent
DATA = HERE.parents[1] / "threadline/text/data"
# A frame draws out the sense that a word has at work: "branch" the git one, not the tree's.
MODELS = {"all-mpnet-base-v2": "problem with {}", "all-MiniLM-L6-v2": "app {}"}
PULL = 1.2  # of a word's groups, against 1 for its own meaning
WHITENING = 0.8  # keeps a few broad directions from drowning the rest
RARE = 60_000


def lines_of(name):
    return [line.split() for line in (HERE / name).read_text().splitlines() if not line.startswith("#")]


def vocabulary(groups, vague):
    """One word for each term, commonest first. GPT-2 numbers its tokens by frequency; BERT's say which are words."""
    tokens = json.loads(Path(hf_hub_download("openai-community/gpt2", "vocab.json")).read_text())
    whole = set(Path(hf_hub_download("sentence-transformers/all-MiniLM-L6-v2", "vocab.txt")).read_text().split())
    whole = {word for word in whole if word.isascii() and word.isalpha() and len(word) > 1}
    ordered = sorted(tokens, key=tokens.get)
    ranks = {}
    for token in ordered:
        word = token[1:]
        if (
            token[0] == "Ġ"
            and word.isascii()
            and word.isalpha()
            and len(word) > 2
            and word in (word.lower(), word.upper())
        ):
            ranks.setdefault(word.lower(), tokens[token])
    for token in ordered:
        if (word := token.lstrip("Ġ").lower()) in whole:
            ranks.setdefault(word, max(tokens[token], 15_000))
    words, term_ranks = {}, {}
    for word in sorted(
        set(ranks).union(*groups, vague) - STOP_WORDS, key=lambda w: (w not in whole, ranks.get(w, RARE), w)
    ):
        term = stem(word)
        words.setdefault(term, word)
        term_ranks[term] = min(term_ranks.get(term, RARE), 0 if word in vague else ranks.get(word, RARE))
    return {term: words[term] for term in sorted(words, key=lambda term: (term_ranks[term], term))}


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def embedded(model, texts, cache):
    with shelve.open(f"{cache}/{model}") as known:
        if missing := [text for text in texts if text not in known]:
            encoder = SentenceTransformer(f"sentence-transformers/{model}")
            known.update(zip(missing, encoder.encode(missing, batch_size=128), strict=True))
        vectors = np.array([known[text] for text in texts])
    return unit(vectors - vectors.mean(0))


def main(cache):
    groups = lines_of("related.txt")
    words = vocabulary(groups, set().union(*lines_of("vague.txt")))
    rows = {term: row for row, term in enumerate(words)}
    vectors = np.hstack([embedded(m, [frame.format(w) for w in words.values()], cache) for m, frame in MODELS.items()])
    spread, axes = np.linalg.eigh(vectors.T @ vectors)
    vectors = unit(vectors @ axes / spread.clip(spread[-300]) ** (WHITENING / 2))

    pull, memberships = np.zeros_like(vectors), np.zeros((len(vectors), 1))
    for group in groups:
        members = sorted({rows[stem(word)] for word in group if word not in STOP_WORDS})
        pull[members] += unit(vectors[members].mean(0))
        memberships[members] += 1
    vectors = unit(vectors + PULL * pull / np.sqrt(memberships.clip(1)))

    weighted = vectors * np.where(memberships, 5, 1) ** 0.5  # keep most of what tells the trade's words apart
    axes = np.linalg.eigh(weighted.T @ weighted)[1][:, -DIMENSIONS:]
    turn = np.linalg.qr(np.random.default_rng(0).normal(size=(DIMENSIONS, DIMENSIONS)))[0]  # one scale fits every axis
    nibbles = (unit(vectors @ axes @ turn) * SCALE + MIDDLE).round().clip(1, 15).astype(np.uint8)
    half = DIMENSIONS // 2
    (DATA / "vectors.bin").write_bytes((nibbles[:, :half] << 4 | nibbles[:, half:]).tobytes())
    (DATA / "terms.txt").write_text("".join(f"{term}\n" for term in words))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(sys.argv[1] if sys.argv[1:] else scratch)
