from elcc.engine.attributes_original_settings import GumbelSettings


class Settings(GumbelSettings, frozen=True, kw_only=True):
    pass
