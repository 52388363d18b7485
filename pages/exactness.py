"""Would another arithmetic have decided otherwise?"""
