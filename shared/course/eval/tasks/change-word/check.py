from checks import gives

gives("greet.greet('Ada')", "Welcome, Ada!")
gives("greet.greet('Lin')", "Welcome, Lin!")
