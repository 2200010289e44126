"""ROS 2 and MQTT, against real rclpy and a real broker. The tests use these parts too."""
