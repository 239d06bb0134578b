def main(folder):
    pass
