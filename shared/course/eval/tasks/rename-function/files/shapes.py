def calc(width, height):
    return width * height


def square(side):
    return calc(side, side)


def volume(width, height, depth):
    return calc(width, height) * depth
