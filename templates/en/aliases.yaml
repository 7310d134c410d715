# Names that count as one thing: the name to show, and under it its other names. A model proposed them.
# Remove, move or add names, then aggregate again. A merge that you remove is not proposed again.

# The names of items.
aliases:

# The values of counted fields, by field.
fields:

# The names that the model has compared. Leave these: one that is missing here is asked about again.
compared:
