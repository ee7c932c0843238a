class Jar:
    def __init__(self, capacity):
        self.capacity, self.size = capacity, 0

    def deposit(self, cookies):
        if self.size + cookies > self.capacity:
            raise ValueError("too many")
        self.size += cookies

    def withdraw(self, cookies):
        if cookies > self.size:
            raise ValueError("too few")
        self.size -= cookies
