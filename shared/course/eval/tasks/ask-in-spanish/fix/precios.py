def con_descuento(precio):
    return round(precio * 0.85, 2)


def con_iva(precio):
    return round(precio * 1.21, 2)
