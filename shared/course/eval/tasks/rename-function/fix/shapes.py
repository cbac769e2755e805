def area(width, height):
    return width * height


def square(side):
    return area(side, side)


def volume(width, height, depth):
    return area(width, height) * depth
