"""Would the suite notice a wrong rule, or an agent that does nothing?"""
