"""What each score means, in words for a reader who has not opened the manual."""

from elcc.project.display import Display

# Every system has these, and they mean the same in all.
SUCCESS = {
    "success": "How well the agents play fresh games, from 0 to 1; as a rule, the share won.",
    "success_scrambled": "Success when the receiver gets another game's messages.",
    "chance": "Success without any skill.",
    "success_held_out": "Success on meanings that training never showed.",
}
STATISTICS = {
    "Token Count": "All tokens, with start, EoS (end of sentence) and padding tokens.",
    "Line Count": "Lines; a line is all that is said in one game.",
    "Tokens per Line": "The mean length of a line.",
    "Tokens per Line SD": "The standard deviation of that length.",
    "Unique Tokens": "Different tokens used.",
    "Unique Lines": "Different lines.",
    "1-gram Entropy": "How unpredictable one token is, in bits.",
    "1-gram Normalized Entropy": "1-gram entropy over its most: 1 if all tokens are as common.",
    "2-gram Entropy": "How unpredictable a pair of neighbouring tokens is, in bits.",
    "2-gram Conditional Entropy": (
        "2-gram less 1-gram entropy: roughly, how unpredictable a token is after the one before."
    ),
    "Entropy per Line": "1-gram entropy times the mean length of a line, in bits.",
    "EoS Token Present": "Whether all lines end in one token, which no other token ever follows.",
    "EoS Padding": "Whether that token also fills lines up to one length.",
}
ANALYSES = {
    "message_length": "The mean number of tokens in a message, before any EoS.",
    "conditional_entropy": "How unpredictable a token is after the one before it, in bits.",
    "line_entropy": "How unpredictable a whole line is, in bits.",
    "ngram_entropy": "The entropy of tokens in bits, corrected for tokens that were never seen.",
    "zipf": "The exponent of Zipf's law for tokens: 0 if all are as common, near 1 for words.",
    "zipf_messages": "The exponent of Zipf's law for whole messages.",
    "heaps": "The exponent at which different messages grow with the corpus: 1 if none repeats.",
    "abbreviation": "Kendall's tau of frequency and length: below 0 if common messages are short.",
    "harris": "Cuts in a message, made where the next token becomes harder to predict.",
    "topsim": (
        "Topographic similarity: the correlation of distances between meanings with distances "
        "between their messages. It is 1 if like meanings always get like messages."
    ),
    "segment_topsim": "Topsim over Harris's segments; above topsim if they act as words.",
    "posdis": "Positional disentanglement: 1 if each position tells of one attribute alone.",
    "bosdis": "Bag-of-symbols disentanglement: 1 if each token's count tells of one attribute.",
    "mutual_information": "What a whole message tells of the whole meaning, in bits.",
    "synonymy": "How unpredictable the message is for a known meaning, in bits; 0 if no synonyms.",
    "homonymy": "How unpredictable the meaning is for a known message, in bits; 0 if no homonyms.",
    "cbm": "Concept best matching: the share of tokens and concepts that a one-to-one map fits.",
    "csar": "The entropy of the inventory of morphemes that CSAR finds, in bits.",
}
BASELINE = (
    "A baseline is the same score after the meanings are shuffled among the messages (for harris, "
    "after the tokens are). A score near its baseline shows nothing."
)
SHARED = SUCCESS | STATISTICS | ANALYSES


def is_count(name: str) -> bool:
    return name in ("Token Count", "Line Count", "Unique Tokens", "Unique Lines")


def of_score(name: str, display: Display) -> str:
    """Of a system's own score or training curve."""
    return SUCCESS.get(name) or display.scores.get(name, "The system's own measure.")
