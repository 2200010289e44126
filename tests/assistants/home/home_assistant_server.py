"""A real Home Assistant core with its demo devices, on loopback. Run it in its own environment.

It prints its port, version, access token and a satellite, then serves until its input closes.
"""

import asyncio
import json
import socket
import sys
from datetime import timedelta

from homeassistant import bootstrap, config_entries, const, core, loader
from homeassistant.auth import auth_manager_from_config
from homeassistant.auth.models import TOKEN_TYPE_LONG_LIVED_ACCESS_TOKEN
from homeassistant.components import demo
from homeassistant.components.homeassistant.exposed_entities import async_expose_entity
from homeassistant.components.network import util as network
from homeassistant.helpers import area_registry, device_registry, entity_registry, floor_registry
from homeassistant.setup import async_setup_component

PLATFORMS = ["light", "switch", "fan", "climate", "cover", "lock", "media_player"]
PLATFORMS += ["vacuum", "sensor", "binary_sensor", "weather"]
AREAS = {
    "Kitchen": ["light.kitchen_lights", "cover.kitchen_window"],
    "Bedroom": ["light.bed_light"],
    "Conservatory": ["light.ceiling_lights"],
}
HIDDEN = ["lock.kitchen_door", "climate.heatpump", "weather.demo_weather_north"]
HELPERS = {
    "relay": "Garage Door Relay",
    "drive": "Driveway Gate Switch",
    "second": "garage door 2",
    "buzzer": "Buzzer",
    "bell": "Door Bell",
    "flap": "Cat Door",
    "pulse": "Pulse",
}


def furnish(hass):
    """Gives the ID of a device in the bedroom."""
    entities, devices = entity_registry.async_get(hass), device_registry.async_get(hass)
    areas = area_registry.async_get(hass)
    for name, members in AREAS.items():
        area = areas.async_get_or_create(name)
        for entity_id in members:
            devices.async_update_device(entities.async_get(entity_id).device_id, area_id=area.id)
    upstairs = floor_registry.async_get(hass).async_create("Upstairs")
    areas.async_update("bedroom", floor_id=upstairs.floor_id)
    entities.async_update_entity("switch.decorative_lights", aliases=["glitter ball"])
    entities.async_update_entity("input_boolean.buzzer", aliases=["side door"])

    # A white-only bulb that has its room only from its parent device.
    parent = devices.async_get(entities.async_get("light.kitchen_lights").device_id)
    child = devices.async_get_or_create_child(
        config_entry_id=parent.config_entry_id,
        identifiers={("demo", "child")},
        parent_device_id=parent.id,
    )
    bulb = entities.async_get_or_create(
        "light", "demo", "bulb", device_id=child.id, suggested_object_id="counter_bulb"
    )
    attributes = {"friendly_name": "Counter Bulb", "supported_color_modes": ["color_temp"]}
    hass.states.async_set(bulb.entity_id, "on", attributes)
    return entities.async_get("light.bed_light").device_id


async def main(folder):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    # It would otherwise ask the system for a route to a public address.
    network.async_get_source_ip = lambda target: "127.0.0.1"
    hass = core.HomeAssistant(folder)
    hass.config.skip_pip = True
    loader.async_setup(hass)
    hass.config_entries = config_entries.ConfigEntries(hass, {})
    await bootstrap.async_load_base_functionality(hass)
    hass.auth = await auth_manager_from_config(hass, [], [])
    # The other demo platforms, such as cameras, need many more packages.
    demo.COMPONENTS_WITH_CONFIG_ENTRY_DEMO_PLATFORM[:] = PLATFORMS
    demo.COMPONENTS_WITH_DEMO_PLATFORM[:] = []
    config = {
        "http": {"server_host": ["127.0.0.1"], "server_port": port},
        "input_boolean": {key: {"name": name} for key, name in HELPERS.items()},
        "scene": [
            {"name": "Leaving", "entities": {"lock.front_door": "unlocked"}},
            {"name": "Welcome", "entities": {"input_boolean.buzzer": "on"}},
        ],
        "demo": {},
    }
    for name in ("homeassistant", "http", "websocket_api", "config", *config):
        assert await async_setup_component(hass, name, config), name
    await hass.async_start()
    await hass.async_block_till_done()

    satellite = furnish(hass)
    await hass.async_block_till_done()
    for state in hass.states.async_all():
        async_expose_entity(hass, "conversation", state.entity_id, state.entity_id not in HIDDEN)
    await hass.async_block_till_done()
    hass.states.async_set("switch.ac", "unavailable", {"friendly_name": "Pond pump"})

    user = await hass.auth.async_create_user("Tester", group_ids=["system-admin"])
    refresh = await hass.auth.async_create_refresh_token(
        user,
        client_name="Dunnock",
        token_type=TOKEN_TYPE_LONG_LIVED_ACCESS_TOKEN,
        access_token_expiration=timedelta(hours=1),
    )
    token = hass.auth.async_create_access_token(refresh)
    facts = {"port": port, "version": const.__version__, "token": token, "satellite": satellite}
    print(json.dumps(facts), flush=True)
    await asyncio.to_thread(sys.stdin.read)
    await hass.async_stop(force=True)


asyncio.run(main(sys.argv[1]))
