<TextureAtlas imagePath="page.bmp">
<SubTexture name="leaf" x="1" y="0" width="1" height="2" rotated="true" frameX="-1" frameY="-2" frameWidth="4" frameHeight="3"/>
</TextureAtlas>
