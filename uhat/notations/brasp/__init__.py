"""B-RASP: the Boolean programs of Yang, Chiang and Angluin."""
