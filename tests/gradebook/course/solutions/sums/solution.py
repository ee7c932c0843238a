def total(numbers):
    return sum(numbers)


base = 10
why = "Adding it changes nothing."
