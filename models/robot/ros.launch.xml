<launch>
  <arg name="assistant" default="$(dirname)"/>
  <arg name="profile" default="desktop"/>
  <arg name="listen" default="--listen" description="or --no-listen, to hear topics"/>
  <arg name="frame" default="map"/>
  <arg name="autostart" default="true" description="false if a lifecycle manager starts it"/>

  <executable output="screen" cmd="dunnock ros $(var assistant) --profile $(var profile) $(var listen) --ros-args -p frame:=$(var frame) -p autostart:=$(var autostart)"/>
</launch>
