def con_descuento(precio):
    return round(precio * 0.90, 2)


def con_iva(precio):
    return round(precio * 1.21, 2)
