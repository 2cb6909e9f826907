"""Eight subsystem networks and a ninth over their outputs. `learning` is the place to start."""
