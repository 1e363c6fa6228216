from lexchain.plugin import hookimpl


@hookimpl
def lexchain_representations():
    # A string, so that the plugin and its imports load only when a chain uses it.
    return {"bm25": "lexchain_bm25.plugin:Bm25"}
