from functools import partial

from nlpkit.text.cleaner import clean_lines


def clean_source(source, options, resources):
    return source.map(partial(clean_lines, options), resources)
