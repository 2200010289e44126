"""Links to a robot that talks in topics: ROS 2 and MQTT."""
