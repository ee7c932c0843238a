class Jar:
    def __init__(self, capacity):
        raise NotImplementedError

    def deposit(self, cookies):
        raise NotImplementedError

    def withdraw(self, cookies):
        raise NotImplementedError
