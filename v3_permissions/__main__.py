from shared.launch import launch

launch(__file__)
