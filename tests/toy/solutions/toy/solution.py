def double(x):
    return 2 * x


def mean(numbers):
    if not numbers:
        raise ValueError("no numbers")
    return sum(numbers) / len(numbers)


def tally(words):
    return {word: words.count(word) for word in words}
