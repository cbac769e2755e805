from checks import gives

gives("precios.con_descuento(200)", 170)
gives("precios.con_descuento(10)", 8.5)
gives("precios.con_iva(100)", 121)
