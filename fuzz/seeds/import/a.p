spark
- Delay -
active: false
- Duration - 
lowMin: 300
lowMax: 300
- Count - 
min: 0
max: 99
- Spawn Shape - 
shape: point
- Emission - 
lowMin: 5
lowMax: 5
highMin: 90
highMax: 90
relative: false
scalingCount: 1
scaling0: 1
timelineCount: 1
timeline0: 0
- Life - 
lowMin: 5
lowMax: 5
highMin: 90
highMax: 90
relative: false
scalingCount: 1
scaling0: 1
timelineCount: 1
timeline0: 0
- Scale - 
lowMin: 5
lowMax: 5
highMin: 90
highMax: 90
relative: false
scalingCount: 1
scaling0: 1
timelineCount: 1
timeline0: 0
- Velocity - 
lowMin: 5
lowMax: 5
highMin: 90
highMax: 90
relative: false
scalingCount: 1
scaling0: 1
timelineCount: 1
timeline0: 0
- Tint - 
colorsCount: 3
colors0: 1
colors1: 0
colors2: 0
timelineCount: 1
timeline0: 0
- Transparency - 
lowMin: 0
lowMax: 0
highMin: 1
highMax: 1
relative: false
scalingCount: 1
scaling0: 1
timelineCount: 1
timeline0: 0
- Options - 
continuous: true
additive: true
- Image Path -
a.bmp
